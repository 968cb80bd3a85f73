package dev.cistern.reader.postgres;

import dev.cistern.api.model.TableId;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.ddl.DdlTracker;
import dev.cistern.reader.postgres.schema.publication.PublicationReconciler;
import dev.cistern.reader.postgres.schema.publication.PublicationReconciler.MissedChanges;
import dev.cistern.reader.postgres.schema.publication.UnsentChanges;
import dev.cistern.reader.postgres.snapshot.WalProgress;
import dev.cistern.reader.postgres.transaction.PostgresTransactionAssembler;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Looks in the catalogue for what the stream does not contain: new tables, DDL, and the changes of tables without a
 * replica identity. The capture thread runs it between transactions.
 */
final class CataloguePoll {
    private final PostgresSession session;
    private final PublicationReconciler publications;
    private final DdlTracker ddl;
    private final UnsentChanges unsent;
    private final WalProgress progress;

    /** The server's snapshot before the last poll. While it stays the same, the catalogue cannot have changed. */
    private String lastSnapshot = "";

    CataloguePoll(
            PostgresSession session,
            PublicationReconciler publications,
            DdlTracker ddl,
            UnsentChanges unsent,
            WalProgress progress) {
        this.session = session;
        this.publications = publications;
        this.ddl = ddl;
        this.unsent = unsent;
        this.progress = progress;
    }

    void run(PostgresTransactionAssembler assembler) {
        String snapshot = session.queryOne("SELECT pg_current_snapshot()::text", row -> row.getString(1));
        boolean idle = snapshot.equals(lastSnapshot);
        lastSnapshot = snapshot;
        Map<TableId, MissedChanges> gaps = new LinkedHashMap<>();
        publications.reconcile(idle).forEach((table, missed) -> gaps.put(ddl.loggedName(table), missed));
        progress.poll(session, gaps.keySet(), publications.publishedTables());
        assembler.storeGaps(gaps);
        if (!gaps.isEmpty()) {
            publications.reconnectIfSenderIsStale();
        }
        assembler.storeUnsentChanges(unsent.poll(publications.insertOnlyTables()).stream()
                .map(ddl::loggedName)
                .toList());
        ddl.poll(idle);
    }
}
