package io.mcgd.state;

/** An object with state that a checkpoint stores. */
public interface Checkpointed {
    /** Lists the fields. The same method saves and loads; see {@link StateSerializer}. */
    void serialize(StateSerializer serializer);

    /**
     * Returns the version of the section that {@link #serialize} writes. Increment it with any change to the fields, and
     * branch on {@link StateSerializer#getSectionVersion} to read the earlier versions.
     */
    default int getStateVersion() {
        return 1;
    }
}
