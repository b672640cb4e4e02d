package io.mcgd.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A thread-safe buffer of the last {@code CAPACITY} items, newest first. */
final class RecentEventBuffer<T> {
    private static final int CAPACITY = 6;

    private final Deque<T> items = new ArrayDeque<>();

    synchronized void add(T item) {
        if (items.size() == CAPACITY) {
            items.removeLast();
        }
        items.addFirst(item);
    }

    synchronized List<T> toList() {
        return List.copyOf(items);
    }
}
