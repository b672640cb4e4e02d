"""Follows a job's snapshot topic, and scores each line of standard input with the latest model. Needs confluent-kafka.

python3 consumer.py localhost:9092 JOB < records.jsonl
"""

import json
import re
import sys
import threading
import time
from collections.abc import Iterator

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient

from snapshot import Model

# Older snapshots can be delivered again, so the search for the newest reads this far back from the best one found.
LOOKBACK_BYTES, LOOKBACK_RECORDS = 16 << 20, 3
TOPIC_ID_CHECK_SECONDS = 2


class SnapshotFollower(threading.Thread):
    """Holds the valid snapshot with the highest version in `model`, and sets `ready` once there is one."""

    def __init__(self, bootstrap: str, job_name: str) -> None:
        super().__init__(daemon=True)
        self.topic = f"{job_name}.snapshots"
        self.model: Model | None = None
        self.ready = threading.Event()
        self.admin = AdminClient({"bootstrap.servers": bootstrap})
        self.consumer_config = {
            "bootstrap.servers": bootstrap,
            "group.id": "unused",
            "enable.auto.commit": False,
            "fetch.wait.max.ms": 100,
            "isolation.level": "read_committed",
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
        }

    def run(self) -> None:
        followed_topic_id, version = None, -1
        while True:
            consumer = Consumer(self.consumer_config)
            try:
                topic_id = self.fetch_topic_id()
                # A topic that was deleted and created again belongs to a new job, whose versions start over.
                if topic_id != followed_topic_id:
                    followed_topic_id, version = topic_id, -1
                for model in self.read_models(consumer, topic_id):
                    if model.version > version:
                        self.model, version = model, model.version
                        self.ready.set()
            except KafkaException as error:
                print(f"waiting for topic {self.topic}: {error.args[0].str()}", file=sys.stderr)
                time.sleep(1)
            finally:
                consumer.close()

    def fetch_topic_id(self) -> str:
        futures = self.admin.describe_topics(TopicCollection([self.topic]), request_timeout=10)
        return str(futures[self.topic].result().topic_id)

    def read_models(self, consumer: Consumer, topic_id: str) -> Iterator[Model]:
        """Yields the newest stored model and then each later one, until the topic no longer has `topic_id`."""
        start, end = consumer.get_watermark_offsets(TopicPartition(self.topic, 0), timeout=10)
        if model := self.find_newest(consumer, start, end):
            yield model
        consumer.assign([TopicPartition(self.topic, 0, end)])
        while self.fetch_topic_id() == topic_id:
            deadline = time.monotonic() + TOPIC_ID_CHECK_SECONDS
            while time.monotonic() < deadline:
                message = consumer.poll(1)
                if message is not None and not message.error() and (model := parse_model(message)):
                    yield model

    def find_newest(self, consumer: Consumer, start: int, end: int) -> Model | None:
        newest, byte_count, record_count = None, 0, 0
        window_size = 2  # In offsets: one snapshot and its transaction marker.
        while end > start and (not newest or byte_count < LOOKBACK_BYTES or record_count < LOOKBACK_RECORDS):
            window_start = max(start, end - window_size)
            for message in self.read_range(consumer, window_start, end):
                byte_count, record_count = byte_count + len(message), record_count + 1
                if (not newest or peek_version(message) > newest.version) and (model := parse_model(message)):
                    newest, byte_count, record_count = model, 0, 0
            end, window_size = window_start, 4 * window_size
        return newest

    def read_range(self, consumer: Consumer, start: int, end: int) -> Iterator[Message]:
        consumer.assign([TopicPartition(self.topic, 0, start)])
        while True:
            message = consumer.poll(10)
            error = message.error() if message is not None else KafkaError(KafkaError._TIMED_OUT)
            if error and error.code() != KafkaError._PARTITION_EOF:
                raise KafkaException(error)
            if error or message.offset() >= end:
                return
            yield message


def peek_version(message: Message) -> int:
    match = re.search(rb'"version":(\d+),', (message.value() or b"")[:80])
    return int(match[1]) if match else 0


def parse_model(message: Message) -> Model | None:
    try:
        return Model(message.value() or b"")
    except ValueError as error:
        print(f"skipping an invalid snapshot: {error}", file=sys.stderr)
        return None


if __name__ == "__main__":
    follower = SnapshotFollower(*sys.argv[1:3])
    follower.start()
    follower.ready.wait()
    assert follower.model
    for line in sys.stdin.buffer:
        print(json.dumps(follower.model.predict(json.loads(line))), flush=True)
