package dev.cistern.itests.bench;

import java.util.List;

/**
 * A backlog to capture: the stored procedure that writes it, its argument, and the resulting numbers of rows and
 * transactions.
 */
record Workload(String name, String procedure, int argument, long rows, long transactions) {
    /** Rows of about 200 bytes in transactions of 1,000: 60% inserts, 30% updates, 10% deletes. */
    static final Workload BULK = new Workload("bulk", "bulk", 100, 1_000_000, 1000);

    /** Transactions of 2 inserts, 1 update and 1 delete. */
    static final Workload OLTP = new Workload("oltp", "oltp", 50_000, 200_000, 50_000);

    static final List<Workload> ALL = List.of(BULK, BULK.times(5), OLTP, OLTP.times(5));

    Workload times(int factor) {
        return new Workload(name + "-x" + factor, procedure, argument * factor, rows * factor, transactions * factor);
    }

    long records() {
        return rows + 2 * transactions;
    }

    String call() {
        return "CALL bench." + procedure + "(" + argument + ")";
    }
}
