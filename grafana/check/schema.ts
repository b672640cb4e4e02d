// A dashboard's type, with each panel type's options instead of Grafana's untyped record.
import type { Dashboard, GraphFieldConfig, Panel } from "@grafana/schema";
import type { Options as StatOptions } from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type { Options as TimeSeriesOptions } from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

/** The JSON representation of T, in which each enum member is replaced by its value. */
type Json<T> = T extends string ? `${T}` : T extends object ? { [Key in keyof T]: Json<T[Key]> } : T;

/** Options are partial, because Grafana supplies defaults for omitted ones. */
type TypedPanel<Name, Options, Custom> = Omit<Panel<Partial<Options>, Custom>, "type" | "options"> & {
  type: Name;
  options: Partial<Options>;
};

export type CheckedDashboard = Json<
  Omit<Dashboard, "panels"> & {
    panels: (TypedPanel<"stat", StatOptions, never> | TypedPanel<"timeseries", TimeSeriesOptions, GraphFieldConfig>)[];
  }
>;
