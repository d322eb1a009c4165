// Calls to the ResourceManager's API.

const TIMEOUT_MS = 20_000;

/**
 * @template {keyof Answers} Method
 * @param {Method} method
 * @param {object} request
 * @returns {Promise<Answers[Method]>}
 */
export async function call(method, request = {}) {
  const name = new URLSearchParams(location.search).get("user.name");
  const claim = name === null ? "" : `?user.name=${encodeURIComponent(name)}`;
  const response = await fetch(`/heddle.v1.${method}${claim}`, {
    method: "POST",
    body: JSON.stringify(request),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("The ResourceManager does not answer. This page goes on trying.");
  });
  // It has become a standby, and will send the whole page to the active one.
  if (response.type === "opaqueredirect") location.reload();
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.RemoteException.message);
  return answer;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
