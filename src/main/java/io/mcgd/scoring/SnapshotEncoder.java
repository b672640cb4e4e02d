package io.mcgd.scoring;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;

/** Encodes a snapshot together with its test vectors, which scoring the snapshot produces. */
public final class SnapshotEncoder {
    private SnapshotEncoder() {}

    public static byte[] encode(Snapshot snapshot) {
        return SnapshotCodec.encode(snapshot, TestVectors.generate(snapshot));
    }

    /** Encodes everything except the features and the weights. */
    public static JSONObject encodeMetadata(Snapshot snapshot) {
        return SnapshotCodec.encodeMetadata(snapshot, TestVectors.generate(snapshot));
    }
}
