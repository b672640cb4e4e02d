package io.mcgd.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Help;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Renders the option list of {@code --help} under headings. Unlike picocli's argument groups, it does not affect parsing.
 *
 * @param sections called only when help is rendered. An option is listed once, in the first section that contains it
 */
record GroupedOptionRenderer(Supplier<List<Section>> sections) implements IHelpSectionRenderer {
    record Section(String heading, List<OptionSpec> options) {}

    @Override
    public String render(Help help) {
        List<OptionSpec> unlistedOptions = new ArrayList<>(help.commandSpec().options());
        StringBuilder text = new StringBuilder();
        for (Section section : sections.get()) {
            // The default layout is sized for all options of the command, so the sections are aligned.
            Help.Layout layout = help.createDefaultLayout();
            for (OptionSpec option : section.options()) {
                if (unlistedOptions.remove(option)) {
                    layout.addOption(option, help.parameterLabelRenderer());
                }
            }
            text.append(help.createHeading("%n%s:%n", section.heading())).append(layout);
        }
        return text.toString();
    }
}
