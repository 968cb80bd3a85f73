package dev.cistern.common.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PeriodicTaskTest {
    @Test
    void anErrorDoesNotEndTheTaskAndClosingEndsItsThread() throws Exception {
        BlockingQueue<Thread> runs = new LinkedBlockingQueue<>();
        PeriodicTask task = new PeriodicTask("failing", Duration.ofMillis(1), () -> {
            runs.add(Thread.currentThread());
            throw new OutOfMemoryError();
        });
        Thread first = runs.take();
        assertThat(runs.poll(10, TimeUnit.SECONDS)).isSameAs(first);
        task.close();
        assertThat(first.isAlive()).isFalse();
    }
}
