// Unpacks the page's script and its charts' data, which html.go stores compressed. Each packed element is replaced by
// an ordinary script element. The page's script is the last of them, so it runs once all the data is there.

for (const packed of document.querySelectorAll("script[data-unpack-as]")) {
  const bytes = Uint8Array.from(atob(packed.textContent), (char) => char.charCodeAt(0));
  const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const script = document.createElement("script");
  script.type = packed.getAttribute("data-unpack-as") ?? "";
  script.textContent = await new Response(unzipped).text();
  packed.replaceWith(script);
}

export {};
