package io.mcgd.cli;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.testing.ExternalCommandRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The services of docker/compose.yaml, as resolved by {@code docker-compose config}. */
record ComposeFile(JSONObject services) {
    static ComposeFile render() throws IOException, InterruptedException {
        CommandResult config = ExternalCommandRunner.run(
                "docker-compose", "--file", "docker/compose.yaml", "config", "--format", "json");
        return new ComposeFile(JSON.parseObject(config.assertSuccess()).getJSONObject("services"));
    }

    JSONObject getService(String name) {
        return services.getJSONObject(name);
    }

    /** Returns the list under {@code key}, such as "ports", or an empty list if the service does not define it. */
    List<JSONObject> getServiceList(String service, String key) {
        return getService(service).containsKey(key) ? getService(service).getList(key, JSONObject.class) : List.of();
    }

    Map<String, String> getEnvironment(String service) {
        Map<String, String> environment = new HashMap<>();
        if (getService(service).get("environment") instanceof JSONObject variables) {
            variables.forEach((name, value) -> environment.put(name, value.toString()));
        }
        return environment;
    }

    Map<String, String> readMountedFiles(String service) throws IOException {
        Map<String, String> files = new HashMap<>();
        for (JSONObject volume : getServiceList(service, "volumes")) {
            files.put(volume.getString("target"), Files.readString(Path.of(volume.getString("source"))));
        }
        return files;
    }

    LocalContainers.ContainerSpec buildContainerSpec(String service) throws IOException {
        return new LocalContainers.ContainerSpec(
                getService(service).getList("command", String.class),
                getEnvironment(service),
                readMountedFiles(service));
    }
}
