package io.mcgd.features;

import io.mcgd.data.HashedName;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.LinkedHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Per-key state with least-recently-used eviction. */
public final class LruKeyedState<S extends Checkpointed> implements Checkpointed {

    private final int maxKeys;
    private final Supplier<S> stateFactory;

    /** Keyed by the key's hash, so that memory use does not depend on the key's length. */
    private final LinkedHashMap<Long, S> states = new LinkedHashMap<>(16, 0.75f, true);

    private String lastKey = "";
    private @Nullable S lastState;
    private long evictionCount;

    public LruKeyedState(int maxKeys, Supplier<S> stateFactory) {
        this.maxKeys = maxKeys;
        this.stateFactory = stateFactory;
    }

    public S get(String key) {
        if (lastState != null && key.equals(lastKey)) {
            return lastState;
        }
        S state = states.computeIfAbsent(HashedName.of(key).hash(), _ -> stateFactory.get());
        if (states.size() > maxKeys) {
            states.remove(states.keySet().iterator().next());
            evictionCount++;
        }
        lastKey = key;
        lastState = state;
        return state;
    }

    public long getEvictionCount() {
        return evictionCount;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        evictionCount = serializer.readOrWrite(evictionCount);
        long[] keys = serializer.readOrWrite(
                states.keySet().stream().mapToLong(Long::longValue).toArray());
        // Least recently used first, so accessing each key in turn preserves the order.
        for (long key : keys) {
            states.computeIfAbsent(key, _ -> stateFactory.get()).serialize(serializer);
        }
    }
}
