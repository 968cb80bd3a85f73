package dev.cistern.cluster.transport;

/**
 * One machine of a cluster.
 *
 * @param address its {@code host:port} for other members
 */
public record Member(String name, String address) {
    /** The inverse of {@link #toString}. */
    public static Member parse(String text) {
        int at = text.indexOf('@');
        return new Member(text.substring(0, at), text.substring(at + 1));
    }

    public String host() {
        return address.substring(0, address.lastIndexOf(':'));
    }

    public int port() {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    /** This is the member's id in Raft. It has the address, because Ratis never looks up an id's address again. */
    @Override
    public String toString() {
        return name + "@" + address;
    }
}
