// The page's side of the Web eID extension's protocol.
const ACTION = "web-eid:authenticate";
const ACK_MS = 2000;
const USER_MS = 300_000;
const REQUEST_MS = 30_000;
const ADVICE = {
  ERR_WEBEID_EXTENSION_UNAVAILABLE:
    "The Web eID extension did not answer. Add it to this browser, turn it on, and reload the page.",
  ERR_WEBEID_NATIVE_UNAVAILABLE:
    "The extension cannot reach the token's program. Run “qrig token host --install”, and try again.",
  ERR_WEBEID_USER_CANCELLED: "The login was cancelled.",
  ERR_WEBEID_USER_TIMEOUT: "The token did not answer in time. Try again.",
};

const [logIn, logOut, user, name, progress, problem] =
  ["log-in", "log-out", "user", "name", "progress", "problem"].map(id => document.getElementById(id));

async function call(route, body) {
  const method = body === undefined ? "GET" : "POST";
  const reply = await fetch(route, { method, body, signal: AbortSignal.timeout(REQUEST_MS) });
  const content = await reply.json();
  if (!reply.ok) throw new Error(`The service refused: ${content.message}.`);
  return content;
}

function authenticate(challengeNonce) {
  const listening = new AbortController();
  let timer;
  return new Promise((resolve, reject) => {
    const allow = (ms, code) => {
      clearTimeout(timer);
      timer = setTimeout(() => reject({ code }), ms);
    };
    addEventListener("message", ({ source, data }) => {
      if (source !== window) return;
      if (data?.action === `${ACTION}-ack`) allow(USER_MS + ACK_MS, "ERR_WEBEID_USER_TIMEOUT");
      if (data?.action === `${ACTION}-failure`) reject(data.error);
      if (data?.action === `${ACTION}-success`) resolve({ ...data, action: undefined });
    }, { signal: listening.signal });
    allow(ACK_MS, "ERR_WEBEID_EXTENSION_UNAVAILABLE");
    const options = { userInteractionTimeout: USER_MS };
    postMessage({ action: ACTION, libraryVersion: "2.0.0", challengeNonce, options }, origin);
  }).finally(() => {
    clearTimeout(timer);
    listening.abort();
  });
}

function show(who) {
  name.textContent = who ?? "";
  user.hidden = !who;
  logIn.hidden = Boolean(who);
  if (logOut) logOut.hidden = !who;
}

function onClick(button, work) {
  button?.addEventListener("click", async () => {
    button.disabled = true;
    problem.textContent = "";
    try {
      await work();
    } catch (error) {
      problem.textContent = ADVICE[error?.code] ?? error?.message ?? "The login failed.";
    }
    button.disabled = false;
    progress.textContent = "";
  });
}

onClick(logIn, async () => {
  if (!isSecureContext) throw new Error("Web eID works only on a page that came over https.");
  const { nonce } = await call("/auth/challenge");
  progress.textContent = "Type the token's PIN in the window that opens.";
  const reply = await call(logIn.dataset.route, JSON.stringify(await authenticate(nonce)));
  if (reply.location) location.replace(reply.location);
  else show(reply.name);
});

onClick(logOut, async () => {
  await call("/auth/logout", "");
  show(null);
});

// Another site's login always takes the token, so only our own page asks who is here.
if (logOut) call("/auth/user").then(reply => show(reply.name), () => show(null));
else if (logIn) show(null);
