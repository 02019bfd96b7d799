// Asking the server. A drag outruns the answers, so only its newest question is ever sent.

const PAGE = String(Math.random());

/** The server's response. It throws an Error with the server's own message. */
async function send(path, question = {}) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Board-Page": PAGE },
    body: JSON.stringify(question),
  }).catch(() => {
    throw new Error("The board has stopped. Start jaxfoot board again, and reload this page.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

const ask = async (path, question) => (await send(path, question)).json();

/** Gives a function that runs tasks one at a time. A task that is still waiting gives way to the next. */
function newestOnly() {
  let [busy, waiting] = [false, undefined];
  return async (task) => {
    waiting = task;
    if (busy) return;
    busy = true;
    while (waiting) {
      const next = waiting;
      waiting = undefined;
      await next().catch(reportError);
    }
    busy = false;
  };
}
