"use strict";
const MOST_ZOOM = 256;
const BOX_SECONDS = 0.5; // how long a box stays after its sighting
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 86400];

function clock(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const [first, ...rest] = parts.slice(parts[0] ? 0 : 1);
  return [first, ...rest.map((part) => String(part).padStart(2, "0"))].join(":");
}

/** A new element, placed by shares of its parent. */
function placed(tag, text, shares) {
  const element = Object.assign(document.createElement(tag), { textContent: text });
  for (const [side, share] of Object.entries(shares)) element.style[side] = `${100 * share}%`;
  return element;
}

class Player {
  constructor(section) {
    const find = (selector) => section.querySelector(selector);
    this.find = find;
    this.seconds = Number(section.dataset.seconds);
    this.video = find("video");
    this.lanes = find(".lanes");
    this.track = find(".track");
    this.playhead = this.track.appendChild(placed("div", "", { left: 0 }));
    this.playhead.className = "playhead";
    this.sightings = JSON.parse(find("script").textContent);
    this.events = [...section.querySelectorAll(".spans span")]
      .map((bar) => ({ bar, start: Number(bar.dataset.start), end: Number(bar.dataset.end) }))
      .sort((one, other) => one.start - other.start);
    this.chosen = null;
    this.time = 0; // kept here, so that the lanes work without the video too
    this.zoom = 1;
    this.drawAxis();
    this.watchVideo();
    this.track.addEventListener("click", (click) => this.clicked(click));
    for (const button of section.querySelectorAll("[data-key]")) {
      button.addEventListener("click", () => KEYS[button.dataset.key](this));
    }
  }

  watchVideo() {
    const { video } = this;
    const on = (event, isPast, act) => (isPast ? act() : video.addEventListener(event, act));
    on("error", video.error || !video.src, () => (this.find(".missing").hidden = false));
    on("loadedmetadata", video.videoWidth, () => {
      video.parentElement.style.setProperty("--aspect", video.videoWidth / video.videoHeight);
    });
    video.addEventListener("timeupdate", () => this.show(video.currentTime));
  }

  clicked({ target, clientX }) {
    const { left, width } = this.track.getBoundingClientRect();
    const event = this.events.find(({ bar }) => bar === target);
    const time = ((clientX - left) / width) * this.seconds;
    this.choose(event);
    // A short event's bar is drawn wider than it is.
    this.seek(event && (time < event.start || time >= event.end) ? event.start : time);
  }

  /** Go to the next or the previous event. Those that start together come one at a time. */
  step(way) {
    const { events, chosen, time } = this;
    if (chosen && Math.abs(time - chosen.start) < 0.1) {
      this.goTo(events[events.indexOf(chosen) + way]);
    } else if (way > 0) {
      this.goTo(events.find(({ start }) => start >= time));
    } else {
      this.goTo(events.findLast(({ start }) => start < time));
    }
  }

  goTo(event) {
    if (!event) return;
    this.choose(event);
    this.seek(event.start);
    const lane = event.bar.closest(".lane").getBoundingClientRect();
    const view = this.lanes.getBoundingClientRect();
    if (lane.top < view.top + lane.height / 2 || lane.bottom > view.bottom) {
      this.lanes.scrollTop += lane.top - (view.top + view.bottom) / 2;
    }
  }

  choose(event) {
    this.chosen?.bar.classList.remove("chosen");
    this.chosen = event;
    event?.bar.classList.add("chosen");
    this.find("output").textContent = event
      ? `${event.bar.title} (${this.events.indexOf(event) + 1} of ${this.events.length})`
      : "";
  }

  seek(time) {
    this.video.currentTime = time;
    this.show(time);
  }

  show(time) {
    this.time = time;
    this.playhead.style.left = `${(100 * time) / this.seconds}%`;
    const x = this.playhead.offsetLeft - this.lanes.scrollLeft;
    if (x < 0 || x > this.lanes.clientWidth) this.centre();
    this.drawBoxes();
  }

  centre() {
    this.lanes.scrollLeft = this.playhead.offsetLeft - this.lanes.clientWidth / 2;
  }

  zoomBy(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM);
    this.track.style.width = `${100 * this.zoom}%`;
    this.drawAxis();
    this.centre();
  }

  drawAxis() {
    const least = (80 * this.seconds) / this.track.clientWidth;
    const gap = TICK_SECONDS.find((seconds) => seconds >= least) ?? this.seconds;
    const ticks = Array.from({ length: Math.ceil(this.seconds / gap - 0.4) }, (_, n) =>
      placed("span", clock(n * gap), { left: (n * gap) / this.seconds }),
    );
    this.find(".axis").replaceChildren(...ticks);
  }

  drawBoxes() {
    const { boxes, shows: [x, y, right, bottom] } = this.sightings;
    const [width, height] = [right - x, bottom - y];
    const recent = boxes.filter(([time]) => time <= this.time && time > this.time - BOX_SECONDS);
    const latest = new Map(recent.map(([, actor, ...edges]) => [actor, edges]));
    const drawn = [...latest].map(([actor, [l, t, r, b]]) =>
      placed("div", actor, {
        left: (l - x) / width,
        top: (t - y) / height,
        width: (r - l) / width,
        height: (b - t) / height,
      }),
    );
    this.find(".boxes").replaceChildren(...drawn);
  }
}

const KEYS = {
  ArrowLeft: (player) => player.step(-1),
  ArrowRight: (player) => player.step(1),
  Home: (player) => player.goTo(player.events[0]),
  End: (player) => player.goTo(player.events.at(-1)),
  " ": ({ video }) => (video.paused ? video.play().catch(() => {}) : video.pause()),
  "+": (player) => player.zoomBy(2),
  "=": (player) => player.zoomBy(2),
  "-": (player) => player.zoomBy(1 / 2),
};

const players = new Map([...document.querySelectorAll(".recording")].map((s) => [s, new Player(s)]));
let [current] = players.values();
for (const [section, player] of players) {
  for (const type of ["focusin", "pointerdown"]) {
    section.addEventListener(type, () => (current = player));
  }
}

// In the capturing phase, so that the keys mean the same while the video has the focus.
document.addEventListener("keydown", (press) => {
  const isBrowsers = press.ctrlKey || press.metaKey || press.altKey;
  const activates = press.key === " " && press.target.matches("button, summary, video");
  if (!Object.hasOwn(KEYS, press.key) || isBrowsers || activates) return;
  press.preventDefault();
  press.stopPropagation();
  KEYS[press.key](current);
}, true);
addEventListener("resize", () => players.forEach((player) => player.zoomBy(1)));
