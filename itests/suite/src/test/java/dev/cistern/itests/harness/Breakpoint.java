package dev.cistern.itests.harness;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.EventRequest;
import java.util.Map;

/**
 * Suspends the next thread that enters a method in another JVM, until this object is closed. A test uses it to decide
 * the outcome of a race. That JVM must accept a debugger on the loopback interface, and must have loaded the class.
 */
public final class Breakpoint implements AutoCloseable {
    private final VirtualMachine jvm;

    public Breakpoint(int debugPort, String className, String methodName) {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> arguments = socket.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(String.valueOf(debugPort));
        jvm = Await.unchecked(() -> socket.attach(arguments));
        BreakpointRequest request = jvm.eventRequestManager()
                .createBreakpointRequest(jvm.classesByName(className)
                        .get(0)
                        .methodsByName(methodName)
                        .get(0)
                        .location());
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.addCountFilter(1);
        request.enable();
    }

    /** Waits until a thread is suspended at the breakpoint. */
    public void awaitThread() {
        Await.value(
                "a thread at the breakpoint",
                () -> jvm.eventQueue().remove(100),
                events -> events != null && events.stream().anyMatch(BreakpointEvent.class::isInstance));
    }

    @Override
    public void close() {
        jvm.dispose();
    }
}
