package dev.cistern.inspector.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ScriptSpoolTest {
    @Property(seed = "1", tries = 40)
    void recordsOfAnySizeComeBackInReverse(@ForAll Random random) {
        List<byte[]> model = new ArrayList<>();
        List<Long> starts = new ArrayList<>();
        try (ScriptSpool spool = new ScriptSpool()) {
            for (int step = random.nextInt(60); step > 0; step--) {
                if (random.nextInt(10) == 0 && !model.isEmpty()) {
                    int kept = random.nextInt(model.size());
                    spool.truncate(starts.get(kept));
                    model.subList(kept, model.size()).clear();
                    starts.subList(kept, starts.size()).clear();
                } else {
                    byte[] record = new byte
                            [random.nextInt(9) == 0
                                    ? (1 << 20) - 6 + random.nextInt(9)
                                    : random.nextInt(1 << random.nextInt(22))];
                    random.nextBytes(record);
                    model.add(record);
                    starts.add(spool.size());
                    spool.appendRecord(new ByteWriter().put(record));
                }
            }
            ByteWriter expected = new ByteWriter();
            Collections.reverse(model);
            model.forEach(expected::put);
            ByteWriter read = new ByteWriter();
            spool.copyRecordsBackwards(read::put);
            assertThat(Arrays.equals(read.toByteArray(), expected.toByteArray()))
                    .isTrue();
        }
    }
}
