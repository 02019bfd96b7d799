// What is wrong with the layout of whatever the page now shows, as a list of sentences.
() => {
  const faults = new Set();
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.add("the page scrolls sideways");
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const [node, parent] = [texts.currentNode, texts.currentNode.parentElement];
    if (!node.data.trim() || !parent.getClientRects().length) continue;
    const onPitch = parent.closest("svg");
    const pixels = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
    if (pixels < 10.99) faults.add(`${node.data} is ${pixels} px`);
    if (onPitch && !parent.closest(".agent, .ghost")) faults.add(`${node.data} covers the play`);
    if (onPitch) continue;
    const box = parent.closest("td, th, button, .panel, body").getBoundingClientRect();
    for (const word of node.data.matchAll(/\p{L}{2,}/gu)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const parts = [...range.getClientRects()].filter((part) => part.width > 0.5);
      if (parts.some((part) => part.top > parts[0].top + 4)) faults.add(`${word[0]} breaks`);
      const outside = (part) => part.right > Math.min(box.right, width) + 1 || part.left < box.left - 1;
      if (parts.some(outside)) faults.add(`${word[0]} is clipped`);
    }
  }
  for (const box of document.querySelectorAll("#rows, .panel, nav")) {
    if (box.scrollWidth > box.clientWidth + 1) faults.add(`${box.id || box.className} overflows`);
  }
  for (const picture of document.querySelectorAll(".sketch")) {
    const [{ bottom, right }, next] = [picture, picture.nextElementSibling].map((each) =>
      each?.getBoundingClientRect(),
    );
    if (next?.height && next.top < bottom - 1 && next.left < right - 1) faults.add("a pitch is covered");
  }
  const top = document.querySelector("nav").getBoundingClientRect().bottom;
  for (const id of ["run-title", "stage", "play", "speed", "views", "explanation"]) {
    const box = document.getElementById(id)?.getBoundingClientRect();
    if (box?.height && (box.top < top || box.bottom > innerHeight)) faults.add(`${id} is off screen`);
  }
  return [...faults];
}
