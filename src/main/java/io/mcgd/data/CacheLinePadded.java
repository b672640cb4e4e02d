package io.mcgd.data;

/**
 * Prevents false sharing by inserting a cache line before the fields of an object that one thread writes for every
 * value. The garbage collector compacts similar objects of different threads next to each other, and two objects on one
 * cache line slow decoding by a third.
 */
@SuppressWarnings("UnusedVariable")
public abstract class CacheLinePadded {
    // Fills the alignment gap after the object header, where the JVM would otherwise put a subclass field.
    private int headerPadding;
    private long p1, p2, p3, p4, p5, p6, p7;
}
