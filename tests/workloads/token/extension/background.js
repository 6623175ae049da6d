chrome.runtime.onMessage.addListener(({ challengeNonce }, sender, answer) => {
  const host = chrome.runtime.connectNative("eu.webeid");
  host.onDisconnect.addListener(() => answer({ error: { code: "ERR_WEBEID_NATIVE_UNAVAILABLE" } }));
  host.onMessage.addListener(message => {
    if (message.version) {
      const origin = new URL(sender.url).origin;
      host.postMessage({ command: "authenticate", arguments: { challengeNonce, origin } });
    } else {
      answer(message);
      host.disconnect();
    }
  });
  return true;
});
