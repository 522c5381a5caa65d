// Choosing a pause. The chosen pause is marked in the charts and in the table, and its story is shown between them.
//
// The address's field "KEY.pause" has the pause's name, such as "GC(21)". Without it, the longest pause is chosen.

import { readAddress, watchAddress, writeAddress } from "./address.js";
import { clamp, middleOf, roundingS } from "./data.js";
import { all, element, one } from "./dom.js";
import { pauseName } from "./readout.js";

/** @import { ChartGroup } from "./charts.js" */
/** @import { Segment, TimeRange } from "./data.js" */
/** @import { Figure } from "./figure.js" */

export class PauseChooser {
  /**
   * @param {HTMLElement} article
   * @param {ChartGroup | undefined} charts which a log without a clock does not have
   */
  constructor(article, charts) {
    this.article = article;
    this.charts = charts;
    this.field = `${article.id}.pause`;
    /** The stories of the longest pauses, the longest first. */
    this.stories = all(article, ".stories section");
    /** The chart that has a bar for each pause. */
    this.figure = charts?.figures.find(({ root }) => root.id === `${article.id}-pauses`);
    this.chosenName = "";
  }

  start() {
    if (this.charts && this.figure) {
      this.listen(this.charts, this.figure);
      this.charts.onDraw = () => this.markChosen();
    }
    watchAddress(this.field, (name) => {
      this.chosenName = name || (this.stories[0]?.dataset.name ?? "");
      this.showStory();
      this.markChosen();
    });
  }

  /**
   * @param {ChartGroup} charts
   * @param {Figure} figure
   */
  listen(charts, figure) {
    const chooseAtCursor = () => {
      if (charts.cursor === undefined) return;
      const reading = charts.read(figure, charts.cursor).find(({ series }) => series.shape === "bars");
      const name = reading && this.nameOf(reading.segment);
      if (name) this.choose(name);
    };
    // The first click of a double-click cannot be told from a single click. So the second click takes the choice back.
    let chosenBeforeClick = "";
    figure.plot.addEventListener("click", (event) => {
      if (event.detail === 1) {
        chosenBeforeClick = readAddress(this.field);
        chooseAtCursor();
      } else if (event.detail === 2) {
        this.choose(chosenBeforeClick);
      }
    });
    figure.plot.addEventListener("keydown", (event) => {
      if (event.key === "Enter") chooseAtCursor();
    });
  }

  /** @param {string} name */
  choose(name) {
    writeAddress({ [this.field]: name }, this.field);
  }

  /**
   * Names the pause that a bar stands for. A bar for several pauses has a name only if one of them has a story.
   * @param {Segment} bar
   */
  nameOf(bar) {
    if (bar.gcID >= 0) return pauseName(bar.gcID);
    const endsInBar = (/** @type {HTMLElement} */ story) => {
      const end = Number(story.dataset.end);
      return bar.from - roundingS <= end && end <= bar.to + roundingS;
    };
    return this.stories.find(endsInBar)?.dataset.name;
  }

  /** Returns the chosen pause's stories. There can be two, because a Remark and its Cleanup share an id. */
  chosenStories() {
    return this.stories.filter((story) => story.dataset.name === this.chosenName);
  }

  /** Shows the chosen pause's story or, if the page does not have it, the command that tells it. */
  showStory() {
    const chosen = this.chosenStories();
    for (const story of this.stories) {
      story.hidden = !chosen.includes(story);
      const row = this.article.querySelector(`.worst [href="#${story.id}"]`)?.closest("tr");
      row?.classList.toggle("chosen", !story.hidden);
    }
    const gcID = /^GC\((\d+)\)$/.exec(this.chosenName)?.[1];
    const hint = one(this.article, "p.story");
    hint.hidden = gcID === undefined || chosen.length > 0;
    one(hint, "span").textContent = `The page explains only the longest pauses. To explain ${this.chosenName}, run:`;
    one(hint, "code").textContent = `g1refine pauses --gc ${gcID} ${this.article.dataset.arguments}`;
  }

  /**
   * Returns when the chosen pause took place, if the page knows.
   * @returns {TimeRange | undefined}
   */
  chosenRange() {
    const story = this.chosenStories().find(({ dataset }) => dataset.end !== undefined);
    if (story) {
      const to = Number(story.dataset.end);
      return { from: to - Number(story.dataset.ms) / 1000, to };
    }
    const bars = this.figure?.chart.series.flatMap((series) => series.exact ?? series.segments) ?? [];
    return bars.find(({ gcID }) => gcID >= 0 && pauseName(gcID) === this.chosenName);
  }

  /** Draws a frame around the chosen pause in the charts above its story, if the view has that pause. */
  markChosen() {
    for (const old of all(this.article, ".chosen-pause")) old.remove();
    const { charts } = this;
    const range = this.chosenRange();
    if (!charts || !range || range.to < charts.view.from || range.from > charts.view.to) return;
    const left = clamp(charts.placeAt(range.from), 0, 1);
    const right = clamp(charts.placeAt(range.to), 0, 1);
    const place = clamp(charts.placeAt(middleOf(range)), 0, 1);
    const style = `left:${100 * left}%;width:${100 * (right - left)}%;--place:${place}`;
    for (const plot of all(this.article, ".pause-charts .plot")) {
      plot.append(element("div", { class: "chosen-pause", style }, element("span", {}, this.chosenName)));
    }
  }
}
