addEventListener("message", async ({ source, data, origin }) => {
  if (source !== window || data?.action !== "web-eid:authenticate") return;
  postMessage({ action: `${data.action}-ack` }, origin);
  const answer = await chrome.runtime.sendMessage(data);
  postMessage({ action: `${data.action}-${answer.error ? "failure" : "success"}`, ...answer }, origin);
});
