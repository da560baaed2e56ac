// Runs before the first paint, so that a chosen theme does not flash the other one.
try {
  document.documentElement.dataset.theme = localStorage.getItem("tellwatch.theme") ?? "system";
} catch {
  // The browser blocks site data, so no theme was remembered.
}
