package io.mcgd.cli;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.testing.ExternalCommandRunner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** The Kubernetes objects that the Helm chart renders for a release named "sensors". */
record HelmRelease(List<JSONObject> objects) {
    static CommandResult runHelmTemplate(String options) throws IOException, InterruptedException {
        return ExternalCommandRunner.run(("helm template sensors deploy/mcgd " + options).split(" "));
    }

    static HelmRelease render(String options) throws IOException, InterruptedException {
        List<JSONObject> objects = new ArrayList<>();
        new Load(LoadSettings.builder().build())
                .loadAllFromString(runHelmTemplate(options).assertSuccess())
                .forEach(object -> objects.add(JSON.parseObject(JSON.toJSONString(object))));
        return new HelmRelease(objects);
    }

    JSONObject getObject(String kind, String name) {
        return objects.stream()
                .filter(object -> kind.equals(object.get("kind")) && name.equals(object.getByPath("metadata.name")))
                .findFirst()
                .orElseThrow(() -> new AssertionError("The release has no " + kind + " " + name));
    }

    JSONObject getPodSpec(String component) {
        return (JSONObject) getObject("Deployment", "sensors-mcgd-" + component).getByPath("spec.template.spec");
    }

    JSONObject getContainer(String component) {
        return getPodSpec(component).getJSONArray("containers").getJSONObject(0);
    }

    /**
     * Builds the container specification of {@code component}.
     *
     * @param secrets the cluster's Secrets: for each name, the file contents by file name
     */
    LocalContainers.ContainerSpec buildContainerSpec(String component, Map<String, JSONObject> secrets) {
        JSONObject container = getContainer(component);
        Map<String, String> environment = new HashMap<>();
        for (JSONObject variable : container.getList("env", JSONObject.class)) {
            environment.put(variable.getString("name"), variable.getString("value"));
        }
        Map<String, JSONObject> volumes = new HashMap<>();
        for (JSONObject volume : getPodSpec(component).getList("volumes", JSONObject.class)) {
            volumes.put(volume.getString("name"), getVolumeFiles(volume, secrets));
        }
        Map<String, String> files = new HashMap<>();
        for (JSONObject mount : container.getList("volumeMounts", JSONObject.class)) {
            volumes.get(mount.getString("name"))
                    .forEach((name, text) -> files.put(mount.getString("mountPath") + "/" + name, text.toString()));
        }
        return new LocalContainers.ContainerSpec(container.getList("args", String.class), environment, files);
    }

    private JSONObject getVolumeFiles(JSONObject volume, Map<String, JSONObject> secrets) {
        if (volume.getByPath("configMap.name") instanceof String name) {
            return getObject("ConfigMap", name).getJSONObject("data");
        }
        return volume.getByPath("secret.secretName") instanceof String name ? secrets.get(name) : new JSONObject();
    }
}
