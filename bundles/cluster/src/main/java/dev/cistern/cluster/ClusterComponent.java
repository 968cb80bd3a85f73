package dev.cistern.cluster;

import dev.cistern.api.cluster.Cluster;
import dev.cistern.api.cluster.ClusterProvider;
import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.members.ClusterConfig;
import org.osgi.service.component.annotations.Component;

/** Offers the cluster to the runtime, which starts it only if {@code CISTERN_CLUSTER} is set. */
@Component
public final class ClusterComponent implements ClusterProvider {
    /** Ratis finds its parts through the thread's context class loader. */
    @Override
    public Cluster start(LocalNode node) {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(ClusterComponent.class.getClassLoader());
        try {
            return new LocalMember(ClusterConfig.from(System::getenv), node);
        } finally {
            thread.setContextClassLoader(previous);
        }
    }
}
