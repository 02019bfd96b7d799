// The viewer: one run on the stage, with its caption, its views and their sentences.

/** Why a run cannot be shown in a view, if it cannot. */
function whyNot(run, replay, name) {
  if (replay) {
    if (name === "play" || replay.views[name]) return "";
    return replay.unforecast ?? report.views[name].lacking;
  }
  return matches[run.match].tracked
    ? "This replay was left out to keep the page small."
    : "There is no replay, as the report was made without this match's tracking.";
}

function explain(run, replay, name) {
  const bold = (words) => words && html("b", {}, `${words} `);
  const reason = whyNot(run, replay, name);
  if (name === "play" || !replay) {
    const offer = replay?.offer && ` That pass was on at ${replay.clockAt(replay.offer.time)}.`;
    const [came, worth, space] = run.story;
    const meaning = html("span", { class: "muted" }, ` ${run.kind}: ${report.kinds[run.kind]}.`);
    return [bold(reason), bold(came), worth, offer, space && ` ${space}`, meaning];
  }
  if (!reason) return [bold(replay.views[name].finding), report.views[name].words];
  const has = name in EXTRAS ? name : "forecast";
  const others = addressOf({ section: "watch", has, view: name });
  return [bold(reason), "This is the real play. ", html("a", { href: others }, "See runs that have it.")];
}

function caption(run) {
  byId("run-title").textContent = run ? `${run.who}: ${run.kind.toLowerCase()}` : "No run to show";
  const facts = run && [
    run.time,
    matches.length > 1 && matches[run.match].against[run.team],
    `${run.metres} m in ${run.duration.toFixed(1)} s`,
    `${run.speed.toFixed(1)} km/h`,
    `type ${run.type}`,
    `run ${run.run}`,
  ];
  byId("run-facts").textContent = facts?.filter(Boolean).join(" · ") ?? "Clear a filter to see more.";
  const isOurs = (side) => side.team === run.team;
  const sides = run ? [...matches[run.match].sides].sort((a, b) => isOurs(b) - isOurs(a)) : [];
  const named = (side) =>
    html("span", {}, badge(side), teams[side.team].label, isOurs(side) && " attack\u00a0→");
  byId("sides").replaceChildren(...sides.map(named));
}

/** The most telling still picture of a view. */
function keyMoment(replay, view) {
  if (view) return view.time ?? Math.min(replay.end, view.lasts);
  return replay.offer?.time ?? replay.end;
}

function createViewer(address) {
  const stage = createStage(byId("stage"));
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  let [run, replay, shown, name, latest, remark] = [];

  function say([words, isWarning] = [""]) {
    if (words === remark) return;
    remark = words;
    byId("status").replaceChildren(isWarning ? html("b", {}, words) : words);
  }

  const playback = createPlayback(byId("playback"), (time) => {
    stage.draw(time);
    say(shown?.remarks?.(time));
  });

  const choices = Object.entries(report.views).map(([value, { title }]) => {
    const onclick = () => address.change({ view: value }, { replace: true, toMoment: true });
    return html("label", {}, html("input", { type: "radio", name: "view", value, onclick }), title);
  });
  if (choices.length > 1) {
    byId("views").append(choices[0], html("span", {}, "or forecast:"), ...choices.slice(1));
  }
  const ticks = { whole: byId("whole-pitch"), ranges: byId("all-ranges") };
  for (const [key, box] of Object.entries(ticks)) {
    box.addEventListener("change", () =>
      address.change({ [key]: box.checked ? 1 : "" }, { replace: true }),
    );
  }
  stage.field.addEventListener("click", ({ target }) => {
    const marker = target.closest("[data-id]");
    if (marker) say([shown.nameOf(Number(marker.dataset.id))]);
  });

  function draw(state) {
    name = Object.hasOwn(report.views, state.view ?? "") ? state.view : "play";
    for (const [key, box] of Object.entries(ticks)) box.checked = Boolean(state[key]);
    for (const choice of choices) {
      const input = choice.firstChild;
      input.checked = input.value === name;
      choice.classList.toggle("chosen", input.checked);
      choice.classList.toggle("lacking", !run || Boolean(whyNot(run, replay, input.value)));
    }
    caption(run);
    shown = run && scene(run, replay, name, state.ranges);
    byId("explanation").replaceChildren(...(run ? explain(run, replay, name) : []).filter(Boolean));
    for (const entry of byId("key").querySelectorAll("[data-key]")) {
      entry.hidden = !shown?.keys.includes(entry.dataset.key);
    }
    if (run) byId("key").style.setProperty("--team", teams[run.team].colour);
    stage.setPitch(report.pitches[matches[run?.match ?? 0].pitch], byId("run-title").textContent);
    stage.show(shown?.layers ?? []);
    stage.frame(state.whole ? undefined : shown?.points);
  }

  /** `how.play` plays the run from its start, or with `how.resume` from where it is. */
  async function show(chosen, state, how) {
    const turn = (latest = {});
    const loaded = chosen === run ? replay : chosen?.replay && (await loadReplay(chosen));
    if (turn !== latest) return;
    const isNew = chosen !== run;
    [run, replay] = [chosen, loaded];
    draw(state);
    const moment = replay && keyMoment(replay, replay.views[name]);
    if (isNew) {
      say();
      playback.load(
        replay && {
          start: replay.first,
          end: replay.last,
          clock: replay.clockAt,
          time: moment,
          marked: [replay.start, replay.end],
          colour: teams[run.team].colour,
        },
      );
    } else playback.seek(how.toMoment && !playback.isPlaying() ? moment : playback.time());
    if (state.section !== "watch") playback.pause();
    if (!how.play || !replay || (calm.matches && isNew)) return;
    if (isNew || !how.resume) playback.seek(replay.first);
    playback.play();
  }

  return { show, playback };
}
