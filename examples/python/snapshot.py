"""Scores JSON records with an mcgd snapshot. Implements docs/snapshots.md with the standard library only.

python3 snapshot.py model.json < records.jsonl
"""

import base64
import json
import math
import struct
import sys
import zlib
from collections import defaultdict
from typing import Any

from record_features import Feature, FeatureExtractor


def decode_doubles(text: str) -> tuple[float, ...]:
    data = base64.b64decode(text)
    return struct.unpack(f"<{len(data) // 8}d", data)


def hash_fnv1a(name: str) -> int:
    value = 0xCBF29CE484222325
    for byte in name.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def is_close(actual: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return all(is_close(actual[key], value) for key, value in expected.items() if key != "record")
    if isinstance(expected, list):
        return all(map(is_close, actual, expected))
    return actual == expected or math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-9)


class Model:
    def __init__(self, data: bytes) -> None:
        """Raises ValueError unless `data` is a complete snapshot whose test vectors this implementation reproduces."""
        if data[:23] != b'{"checksum":"%08x",' % zlib.crc32(data[23:].rstrip(b" \t\r\n")):
            raise ValueError("snapshot field 'checksum' is missing or does not match the content")
        snapshot = json.loads(data)
        self.settings, self.classes, self.version = snapshot["settings"], snapshot["classes"], snapshot["version"]
        if snapshot["format"] not in (1, 2) or self.settings["format"] in ("vw", "libsvm"):
            raise ValueError(
                f"unsupported snapshot format {snapshot['format']} or input format "
                f"{self.settings['format']}; expected format 1 or 2, and JSON, CSV or Avro input"
            )
        features = snapshot["features"]
        self.feature_names: list[str] = features["names"]
        self.hashed_count: int = features["hashed"]
        self.dense_count: int = features["dense"]
        self.feature_indices = {name: index for index, name in enumerate(self.feature_names)}
        scaling = zip(*(decode_doubles(features[key]) for key in ("centers", "factors", "limits")))
        self.scaling_by_index = dict(zip(features["numbers"], scaling))
        self.layers = [(layer["columns"], decode_doubles(layer["weights"])) for layer in snapshot["layers"]]
        self.extractor = FeatureExtractor(self.settings, self.classes, snapshot.get("schema"))
        for index, test_vector in enumerate(snapshot["tests"]):
            if not is_close(self.predict(test_vector["record"]), test_vector):
                raise ValueError(f"the prediction for snapshot tests[{index}] differs from the stored prediction")

    def get_feature_index(self, name: str) -> int | None:
        if name in self.feature_indices or not self.hashed_count:
            return self.feature_indices.get(name)
        name_hash = hash_fnv1a(name)
        return len(self.feature_names) + ((name_hash ^ name_hash >> 32) & 0x7FFFFFFF) % self.hashed_count

    def encode_features(self, features: list[Feature]) -> dict[int, float]:
        """Returns the sparse input vector, by feature index. Unknown features accumulate at None, which is dropped."""
        default_scaling = "standard" if self.settings["optimizer"] == "auto" else "none"
        is_scaled = self.settings.get("scaling", default_scaling) == "standard"
        x: dict[int | None, float] = defaultdict(float, {0: 0.0 if "no-intercept" in self.settings else 1.0})
        for _, name, value, is_category in features:
            index = self.get_feature_index(name)
            if index is None:
                continue
            if is_category:
                x[index if index > self.dense_count else None] += 1
            elif index in self.scaling_by_index:
                center, factor, limit = self.scaling_by_index[index]
                value = max(-limit, min(limit, (value - center) * factor)) if is_scaled else value
                x[index] = value if index <= self.dense_count else x[index] + value
                if is_scaled and index > self.dense_count:
                    x[self.get_feature_index(name + "?present")] += 1
            elif index >= len(self.feature_names):
                x[index] += math.copysign(math.log1p(abs(value)), value) if is_scaled else value
        for index in range(1, self.dense_count + 1):
            if is_scaled and index not in x:
                x[self.get_feature_index(self.feature_names[index] + "?missing")] += 1
        return {index: value for index, value in x.items() if index is not None}

    def compute_outputs(self, x: dict[int, float]) -> list[float]:
        activations: list[float] = []
        for layer_index, (column_count, weights) in enumerate(self.layers):
            extra_inputs = x if layer_index in (0, len(self.layers) - 1) else {0: 1.0}
            inputs = list(enumerate(activations))
            inputs += [(len(activations) + index, value) for index, value in extra_inputs.items()]
            outputs = [
                math.fsum(value * weights[row * column_count + column] for row, value in inputs)
                for column in range(column_count)
            ]
            activations = [max(0.0, output) for output in outputs]
        return outputs

    def predict(self, record: dict[str, Any]) -> dict[str, Any]:
        """Returns the response that POST /predict gives for `record`."""
        outputs = self.compute_outputs(self.encode_features(self.extractor.extract_features(record)))
        response = {"prediction": outputs[0], "version": self.version}
        if self.settings["task"] == "binary":
            response["prediction"] = 1 / (1 + math.exp(min(-outputs[0], 709)))
        elif self.settings["task"] == "multiclass":
            exponentials = [math.exp(output - max(outputs)) for output in outputs]
            response["prediction"] = {
                name: value / sum(exponentials) for name, value in zip(self.classes, exponentials)
            }
        elif self.settings["task"] == "control":
            action_values = dict(zip(map(int, self.classes), outputs))
            response["prediction"] = max(sorted(action_values), key=lambda action: action_values[action])
            response["values"] = [action_values.get(action) for action in range(max(action_values) + 1)]
        return response


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        model = Model(file.read())
    for line in sys.stdin.buffer:
        print(json.dumps(model.predict(json.loads(line))), flush=True)
