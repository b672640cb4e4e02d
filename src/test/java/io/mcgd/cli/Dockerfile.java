package io.mcgd.cli;

import com.alibaba.fastjson2.JSON;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The instructions of docker/Dockerfile, with continuation lines joined. */
record Dockerfile(List<String> lines) {
    static Dockerfile read() throws IOException {
        return new Dockerfile(Files.readString(Path.of("docker/Dockerfile"))
                .replaceAll("\\s*\\\\\n\\s*", " ")
                .lines()
                .toList());
    }

    /** Returns the argument string of each occurrence of {@code instruction}. */
    List<String> getInstructionArguments(String instruction) {
        return lines.stream()
                .filter(line -> line.startsWith(instruction + " "))
                .map(line -> line.substring(instruction.length() + 1))
                .toList();
    }

    List<String> getDefaultArguments() {
        return JSON.parseArray(getInstructionArguments("CMD").get(0), String.class);
    }

    Map<String, String> getEnvironment() {
        return getInstructionArguments("ENV").stream()
                .flatMap(line -> Stream.of(line.split(" ")))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
