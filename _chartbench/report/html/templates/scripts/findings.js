// The choice of whose findings to show, and the buttons that copy a command.

document.querySelector("#findings-model")?.addEventListener("change", ({ target }) => {
  for (const list of document.querySelectorAll("[data-findings-of]")) {
    list.hidden = list.dataset.findingsOf !== target.value;
  }
});

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    const command = button.parentElement.querySelector("code");
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    } catch {
      getSelection().selectAllChildren(command); // the browser denies the clipboard: leave it to Ctrl-C
    }
  });
}
