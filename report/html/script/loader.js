// Unpacks what html.go stores compressed: the charts' data, the script's style and the script. Each packed element is
// replaced by an ordinary one. The script is the last of them, so it runs once all the rest is there.

for (const packed of document.querySelectorAll("script[data-unpack-as]")) {
  const bytes = Uint8Array.from(atob(packed.textContent), (char) => char.charCodeAt(0));
  const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const type = packed.getAttribute("data-unpack-as") ?? "";
  const unpacked = document.createElement(type === "text/css" ? "style" : "script");
  unpacked.setAttribute("type", type);
  unpacked.textContent = await new Response(unzipped).text();
  packed.replaceWith(unpacked);
}

export {};
