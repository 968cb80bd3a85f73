package dev.cistern.reader.postgres.connection;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Creates sockets that read through a {@link BatchingInput}. The driver instantiates this class by name. */
public final class BatchingSocketFactory extends SocketFactory {
    @Override
    public Socket createSocket() {
        return new Socket() {
            private @Nullable InputStream input;

            /** Returns the same stream each time, because the driver and the TLS layer must share its buffer. */
            @Override
            public synchronized InputStream getInputStream() throws IOException {
                if (input == null) {
                    input = new BatchingInput(super.getInputStream());
                }
                return input;
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getByName(host), port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
        return createSocket(InetAddress.getByName(host), port, local, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host, port, null, 0);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, @Nullable InetAddress local, int localPort)
            throws IOException {
        Socket socket = createSocket();
        socket.bind(new InetSocketAddress(local, localPort));
        socket.connect(new InetSocketAddress(host, port));
        return socket;
    }
}
