// Starts the page.

startSaving();
startLabelling();
showRun();
if (about.scores) showScores(about.scores);
startList();
showProgress();
document.addEventListener("keydown", onKey);
document.addEventListener("decided", ({ detail: records }) => {
  records.forEach(retag);
  if (records.includes(open)) updates.forEach((update) => update());
  showProgress();
});
