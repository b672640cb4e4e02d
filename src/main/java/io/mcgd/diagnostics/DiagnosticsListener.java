package io.mcgd.diagnostics;

/** Receives the events of the diagnostics, which never change a model themselves. */
public interface DiagnosticsListener {
    /** Called after the update on the sample at which a change of the distribution was detected. */
    void onDrift();
}
