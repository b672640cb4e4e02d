#!/usr/bin/env python3
"""Runs a Gymnasium environment for a `mcgd train --task control` job, until the policy's mean return reaches --goal.

It sends transitions to a topic, and selects actions with the job's latest snapshot. The environment must have discrete
actions and vector observations. Needs the packages gymnasium and confluent-kafka. See docs/trajectories.md.
"""

import argparse
import json
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import confluent_kafka as kafka
import gymnasium as gym
import numpy as np

from snapshot import Model

ACTOR_COUNT = 8
SYNC_INTERVAL = 2_500  # Transitions between polls of the snapshot topic.
MAX_TRAINER_LAG = 5_000  # Offsets that were sent but are not yet in a snapshot.
EVALUATION_INTERVAL = 10_000
EPSILON_DECAY_STEPS, MIN_EPSILON = 20_000, 0.1
TIMEOUT_SECONDS = 60


class GreedyPolicy:
    """Selects the highest-valued action for each row of observations. Uses NumPy for speed."""

    def __init__(self, data: bytes) -> None:
        model = Model(data)
        uses_defaults = model.settings["optimizer"] == "auto" and "no-intercept" not in model.settings
        if (
            model.settings["task"] != "control"
            or not uses_defaults
            or model.dense_count + 1 != len(model.feature_names)
        ):
            sys.exit(
                "This example needs a --task control job with dense vector observations and the default optimizer."
            )
        self.offsets = {int(partition): offset for partition, offset in json.loads(data)["offsets"].items()}
        self.actions = np.array([int(action) for action in model.classes])
        self.centers, self.factors, self.limits = np.transpose(
            [model.scaling_by_index[index + 1] for index in range(model.dense_count)]
        )
        self.layers = [np.reshape(weights, (-1, column_count)) for column_count, weights in model.layers]

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        ones = np.ones((len(observations), 1))
        scaled = np.clip((observations - self.centers) * self.factors, -self.limits, self.limits)
        inputs = features = np.hstack([ones, scaled])
        for depth, weights in enumerate(self.layers[:-1], 2):
            inputs = np.hstack([np.maximum(0, inputs @ weights), features if depth == len(self.layers) else ones])
        return self.actions[(inputs @ self.layers[-1]).argmax(axis=1)]


def generate_transitions(
    envs: gym.vector.VectorEnv, select_actions: Callable[[np.ndarray], np.ndarray], seed: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields (actor index, transition) indefinitely."""
    observations, _ = envs.reset(seed=seed)
    t = np.zeros(envs.num_envs, int)
    is_resetting = np.zeros(envs.num_envs, bool)
    while True:
        actions = select_actions(observations)
        next_observations, rewards, terminated, truncated, _ = envs.step(actions)
        # With autoreset, the step after an episode ends only resets that environment, and is not a transition.
        for i in np.flatnonzero(~is_resetting):
            yield (
                int(i),
                {
                    "t": int(t[i]),
                    "obs": observations[i].tolist(),
                    "action": int(actions[i]),
                    "reward": float(rewards[i]),
                    "next_obs": next_observations[i].tolist(),
                    "terminated": bool(terminated[i]),
                    "truncated": bool(truncated[i]),
                },
            )
        t = np.where(is_resetting, 0, t + 1)
        observations, is_resetting = next_observations, terminated | truncated


def compute_mean_return(env_id: str, policy: GreedyPolicy, seed: int, episode_count: int = 100) -> float:
    """Averages the first episode's return over `episode_count` environments, without exploration."""
    envs = gym.make_vec(env_id, episode_count)
    observations, _ = envs.reset(seed=seed)
    returns, is_running = np.zeros(episode_count), np.ones(episode_count, bool)
    while is_running.any():
        observations, rewards, terminated, truncated, _ = envs.step(policy(observations))
        returns += is_running * rewards
        is_running &= ~(terminated | truncated)
    return returns.mean()


class JobClient:
    """Produces transitions to a training job's input topic, and consumes its snapshots as policies."""

    def __init__(self, bootstrap: str, topic: str, job_name: str) -> None:
        self.topic = topic
        self.end_offsets: dict[int, int] = {}
        self.policy: GreedyPolicy | None = None
        self.producer = kafka.Producer(
            {"bootstrap.servers": bootstrap, "enable.idempotence": True, "message.timeout.ms": 1000 * TIMEOUT_SECONDS}
        )
        self.consumer = kafka.Consumer(
            {
                "bootstrap.servers": bootstrap,
                "group.id": "unused",
                "enable.auto.commit": False,
                "isolation.level": "read_committed",
                "fetch.wait.max.ms": 50,
                "topic.metadata.refresh.interval.ms": 1000,
            }
        )
        self.consumer.assign([kafka.TopicPartition(job_name + ".snapshots", 0, kafka.OFFSET_BEGINNING)])

    def send_transition(self, key: str, transition: dict[str, Any]) -> None:
        self.producer.produce(self.topic, json.dumps(transition), key, on_delivery=self.on_delivery)

    def on_delivery(self, error: kafka.KafkaError | None, message: Any) -> None:
        if error:
            sys.exit(f"Cannot write to topic {self.topic}: {error.str()}")
        self.end_offsets[message.partition()] = message.offset() + 1

    def is_trainer_lagging(self) -> bool:
        trained_offsets = self.policy.offsets if self.policy else {}
        lag = sum(max(0, offset - trained_offsets.get(partition, 0)) for partition, offset in self.end_offsets.items())
        return lag > MAX_TRAINER_LAG

    def sync_policy(self) -> None:
        """Loads the latest snapshot, and blocks while the trainer's lag exceeds MAX_TRAINER_LAG."""
        self.producer.flush()
        last_snapshot_time = time.monotonic()
        while (message := self.consumer.poll(0.1 if self.is_trainer_lagging() else 0)) or self.is_trainer_lagging():
            if message and not message.error():
                self.policy, last_snapshot_time = GreedyPolicy(message.value() or b""), time.monotonic()
            elif time.monotonic() - last_snapshot_time > TIMEOUT_SECONDS:
                sys.exit(
                    f"Timed out after {TIMEOUT_SECONDS} s waiting for a snapshot. "
                    "Check that the trainer is running with the same --name."
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bootstrap", default="localhost:9092")
    parser.add_argument("--topic", default="transitions")
    parser.add_argument("--name", default="cartpole", help="the training job's name")
    parser.add_argument("--env", default="CartPole-v1")
    parser.add_argument("--goal", type=float, default=475, help="the mean return of 100 episodes at which to stop")
    parser.add_argument("--transitions", type=int, default=300_000, help="the maximum number of transitions to send")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    client = JobClient(options.bootstrap, options.topic, options.name)
    envs = gym.make_vec(options.env, ACTOR_COUNT)
    assert isinstance(envs.single_action_space, gym.spaces.Discrete), f"--env {options.env} must have discrete actions"
    action_count = int(envs.single_action_space.n)
    random = np.random.default_rng(options.seed)
    run_id, start_time, sent_count = uuid.uuid4().hex[:8], time.monotonic(), 0

    def select_actions(observations: np.ndarray) -> np.ndarray:
        random_actions = random.integers(action_count, size=ACTOR_COUNT)
        is_exploring = random.random(ACTOR_COUNT) < max(MIN_EPSILON, 1 - sent_count / EPSILON_DECAY_STEPS)
        return np.where(is_exploring, random_actions, client.policy(observations)) if client.policy else random_actions

    def reaches_goal(policy: GreedyPolicy) -> bool:
        mean_return = compute_mean_return(options.env, policy, int(random.integers(2**31)))
        elapsed_seconds = time.monotonic() - start_time
        print(f"{sent_count:7} transitions, {elapsed_seconds:5.1f} s: mean return {mean_return:.1f}", flush=True)
        return mean_return >= options.goal

    transitions = generate_transitions(envs, select_actions, options.seed)
    for sent_count, (actor_index, transition) in zip(range(1, options.transitions + 1), transitions):
        client.send_transition(f"{run_id}-{actor_index}", transition)
        if sent_count % SYNC_INTERVAL == 0:
            client.sync_policy()
        # A second evaluation, on new episodes, guards against a false positive in the first.
        policy = client.policy
        if sent_count % EVALUATION_INTERVAL == 0 and policy and reaches_goal(policy) and reaches_goal(policy):
            print("Reached the goal.")
            return
    client.producer.flush()
    sys.exit(f"The mean return did not reach --goal {options.goal:g} in {sent_count} transitions.")


if __name__ == "__main__":
    main()
