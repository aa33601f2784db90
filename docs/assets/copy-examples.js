// Makes the copy button give an example as Python's prompt needs it, which is not as it is shown.
(() => {
  // At the prompt a blank line ends a block, so one must follow it and none may be inside it.
  function typed(statement) {
    const lines = statement.split("\n").map((line) => line.slice(4)).filter((line) => line.trim());
    const block = lines.length > 1 || /^(class|def|for|if|while|with) /.test(lines[0]);
    return lines.join("\n") + (block ? "\n\n" : "\n");
  }

  function prepare({ target }) {
    const button = target.closest("[data-clipboard-target]");
    const shown = button && document.querySelector(button.dataset.clipboardTarget).textContent;
    if (!shown?.startsWith(">>> ")) return;
    button.dataset.clipboardText = shown.match(/^>>> .*(\n\.\.\.( .*)?$)*/gm).map(typed).join("");
  }

  document.addEventListener("click", prepare, { capture: true }); // before the theme reads it
})();
