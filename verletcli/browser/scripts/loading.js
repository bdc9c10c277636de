// Makes the clock wait for what happens in real time, such as fetches, decoding and fonts.

const LONGEST_WAIT_MS = 3000;

const loading = new Set();
const waitFor = (promise, what) => {
  const done = new Promise((resolve) => {
    promise.then(resolve, resolve);
    real.setTimeout(() => {
      if (loading.has(done)) unclocked.add(`${what}, which took over ${LONGEST_WAIT_MS / 1000} s`);
      resolve();
    }, LONGEST_WAIT_MS);
  }).then(() => loading.delete(done));
  loading.add(done);
  markDirty();
};
// Watching a promise would hide its rejection from the page's unhandled errors, hence the copy.
const watched = (promise, what) => (waitFor(promise, what), promise.then((value) => value));
const eventOn = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

wrap(window, "fetch", (promise, request) => watched(promise, `the fetch of ${shortened(request?.url ?? request)}`));
wrap(XMLHttpRequest.prototype, "send", function () {
  if (this.readyState !== XMLHttpRequest.DONE) waitFor(eventOn(this, "loadend"), "an XMLHttpRequest");
});
const READERS = ["json", "text", "blob", "bytes", "arrayBuffer", "formData"];
for (const [owner, names] of [
  [window, ["createImageBitmap"]],
  [HTMLImageElement.prototype, ["decode"]],
  [FontFace.prototype, ["load"]],
  [Response.prototype, READERS],
  [Blob.prototype, READERS],
  [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
]) {
  for (const name of names) if (owner[name]) wrap(owner, name, (promise) => watched(promise, `${name}()`));
}
wrap(Document.prototype, "startViewTransition", (transition) => (waitFor(transition.ready, "a view transition"), transition));

// Only the browser knows of imports, style sheets and the images in them, so it is asked from
// outside. The answer comes once they have arrived, and says whether there were any.
let answerRequests = null;
const requestsArrived = () =>
  new Promise((resolve) => {
    answerRequests = resolve;
    __verletcliAsks("");
  });

// Resolves after the tasks that are already queued, and those that they queue.
const tasksDone = () =>
  new Promise((resolve) => {
    // Layout asks for fonts and background images. It must not be left to a frame that may or may
    // not come: fonts of nearly one size are shared, so text depends on what was laid out before.
    document.documentElement?.getBoundingClientRect();
    real.postTask(resolve, { priority: "background" });
    real.setTimeout(resolve, LONGEST_WAIT_MS);
  });

// True if there was anything to wait for.
const loadsDone = async () => {
  // A task may have changed the page since it was laid out.
  document.documentElement?.getBoundingClientRect();
  if (document.fonts.status === "loading") waitFor(document.fonts.ready, "a font");
  const waited = (await top.__verletcli.requestsArrived()) || loading.size > 0;
  await Promise.all(loading);
  return waited;
};
