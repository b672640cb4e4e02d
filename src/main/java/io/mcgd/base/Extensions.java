package io.mcgd.base;

import static io.mcgd.base.InputException.require;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Loads the implementations of an extension point. */
public final class Extensions {
    private Extensions() {}

    /**
     * Returns {@code builtIn}, followed by the {@link ServiceLoader} providers of {@code type}.
     *
     * @throws InputException if two implementations have the same wire name
     */
    public static <T extends WireNamed> List<T> load(Class<T> type, List<? extends T> builtIn) {
        List<T> extensions = new ArrayList<>(builtIn);
        for (T provider : ServiceLoader.load(type, type.getClassLoader())) {
            require(
                    WireNamed.find(extensions, provider.getWireName()).isEmpty(),
                    "%s registers the %s name '%s', which is already in use.",
                    provider.getClass().getName(),
                    type.getSimpleName(),
                    provider.getWireName());
            extensions.add(provider);
        }
        return List.copyOf(extensions);
    }
}
