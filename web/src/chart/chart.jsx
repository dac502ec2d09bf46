// The chart and legend components.

import { BarChart, HeatmapChart, LineChart } from "echarts/charts";
import {
  GridComponent,
  LegendComponent,
  MarkPointComponent,
  TitleComponent,
  TooltipComponent,
} from "echarts/components";
import { init, use } from "echarts/core";
import { CanvasRenderer, SVGRenderer } from "echarts/renderers";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { truncateText } from "../format.js";
import { ThemeContext } from "../theme.js";
import { getSeriesStyle } from "./series_styles.js";

use([BarChart, HeatmapChart, LineChart, CanvasRenderer, SVGRenderer]);
use([GridComponent, LegendComponent, MarkPointComponent, TitleComponent, TooltipComponent]);

/**
 * Draw `chart`: {getOption(viewport), findSeries(x, y), minHeight}. The series `highlightedIndex` is emphasized,
 * and `onHighlight` receives the index of the series nearest to the pointer.
 */
export function Chart({ chart, label, highlightedIndex, onHighlight }) {
  const theme = useContext(ThemeContext);
  const containerRef = useRef();
  const instanceRef = useRef();
  const propsRef = useRef();
  propsRef.current = { chart, highlightedIndex, onHighlight };
  const [size, setSize] = useState();

  useLayoutEffect(() => {
    const instance = (instanceRef.current = init(containerRef.current));
    const measureSize = () => setSize({ width: instance.getWidth(), height: instance.getHeight() });
    measureSize();
    const observer = new ResizeObserver(() => {
      const { clientWidth, clientHeight } = containerRef.current;
      if (clientWidth === instance.getWidth() && clientHeight === instance.getHeight()) return;
      instance.resize();
      measureSize();
    });
    observer.observe(containerRef.current);
    instance.getZr().on("mousemove", ({ offsetX, offsetY }) => {
      const { chart, onHighlight } = propsRef.current;
      const isInside = chart.findSeries && instance.containPixel("grid", [offsetX, offsetY]);
      const point = isInside && instance.convertFromPixel("grid", [offsetX, offsetY]);
      onHighlight?.(point ? chart.findSeries(...point) : undefined);
    });
    instance.getZr().on("globalout", () => propsRef.current.onHighlight?.(undefined));
    return () => {
      observer.disconnect();
      instance.dispose();
    };
  }, []);

  useLayoutEffect(() => {
    if (!size) return;
    const getHighlightedIndex = () => propsRef.current.highlightedIndex;
    instanceRef.current.setOption(chart.getOption({ theme, ...size, getHighlightedIndex }), {
      notMerge: true,
    });
  }, [chart, theme, size]);

  useLayoutEffect(() => {
    if (!size || highlightedIndex === undefined) return;
    const instance = instanceRef.current;
    const seriesName = String(highlightedIndex);
    const container = containerRef.current;
    function setEmphasis(isEmphasized) {
      if (instance.isDisposed()) return;
      instance.dispatchAction({ type: isEmphasized ? "highlight" : "downplay", seriesName });
      container
        .querySelector(`[data-series-index="${seriesName}"]`)
        ?.classList.toggle("highlighted", isEmphasized);
    }
    setEmphasis(true);
    return () => setEmphasis(false);
  }, [highlightedIndex, chart, theme, size]);

  const style = { minHeight: `${chart.minHeight ?? 0}px` };
  return <div class="chart" ref={containerRef} role="img" aria-label={label} style={style} />;
}

export function Swatch({ index, seriesCount }) {
  const { colour, dashPattern, markerPath } = getSeriesStyle(index, seriesCount, useContext(ThemeContext));
  return (
    <svg class="swatch" viewBox="-10 0 30 10" aria-hidden="true">
      <path d="M-10 5h30" stroke={colour} stroke-width="2" stroke-dasharray={dashPattern?.join(" ")} />
      <path d={markerPath} fill={colour} />
    </svg>
  );
}

/** Return the props that make an element highlight the series `index` on hover and on focus. */
export const createHighlightHandlers = (index, onHighlight) => ({
  onMouseEnter: () => onHighlight(index),
  onMouseLeave: () => onHighlight(undefined),
  onFocusIn: () => onHighlight(index),
  onFocusOut: () => onHighlight(undefined),
});

/**
 * A chart with a legend button for each of `chart.names`, if it has any. `chart.details` are shown after the
 * names, and `onToggle(index)` hides or shows a series.
 */
export function ChartWithLegend({ chart, onToggle }) {
  const [highlightedIndex, setHighlightedIndex] = useState();
  const { names, details, hiddenIndices, title } = chart;
  return (
    <>
      <Chart
        chart={chart}
        label={`${title}. The table below has the figures.`}
        highlightedIndex={hiddenIndices?.has(highlightedIndex) ? undefined : highlightedIndex}
        onHighlight={setHighlightedIndex}
      />
      {names && (
        <div class="legend" role="group" aria-label="Series on the chart">
          {names.map((name, index) => (
            <button
              class={index === highlightedIndex ? "highlighted" : ""}
              aria-pressed={!hiddenIndices.has(index)}
              onClick={() => onToggle(index)}
              {...createHighlightHandlers(index, setHighlightedIndex)}
            >
              <Swatch index={index} seriesCount={names.length} />
              <span class="name">{truncateText(name, 300)}</span>
              {details && <span class="detail">{details[index]}</span>}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
