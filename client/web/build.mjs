// Writes index.html, page.js and page.css to the folder given. They are pure ASCII, so that C++ can embed them.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const read = (path) => readFileSync(path, "utf8");

/** The notices of the bundled libraries: each one's licence file or, if it has none, the heads of its sources. */
function licenceNotices(sources) {
  const libraries = new Map();
  for (const source of sources) {
    const folder = source.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (!folder) continue;
    const licence = readdirSync(folder).find((name) => name.startsWith("LICENSE"));
    const notice = licence ? read(join(folder, licence)) : read(source).match(/^\/\/ Copyright.*\n(\/\/.*\n)*/)?.[0];
    libraries.set(folder, (libraries.get(folder) ?? new Set()).add(notice?.replace(/^\/\/ ?/gm, "") ?? ""));
  }
  const sections = [...libraries].map(([folder, notices]) => {
    const { name, version, license } = JSON.parse(read(join(folder, "package.json")));
    return `${name} ${version}, ${license}\n\n${[...notices].join("")}`;
  });
  return `/*! Bundled libraries\n\n${sections.join("\n\n").replaceAll("©", "(c)")}*/\n`;
}

const outdir = process.argv[2];
if (!outdir) throw new Error("usage: npm run build -- FOLDER");

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx", "src/style/page.css"],
  entryNames: "page",
  outdir,
  target: ["chrome123", "firefox121", "safari17.5"],
  bundle: true,
  minify: true,
  legalComments: "none",
  metafile: true,
  write: false,
});

const files = Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), text]));
files["page.js"] += licenceNotices(Object.keys(metafile.inputs).sort());
files["index.html"] = read("src/index.html");

mkdirSync(outdir, { recursive: true });
for (const [name, text] of Object.entries(files)) {
  if (/\P{ASCII}/u.test(text)) throw new Error(`${name} is not pure ASCII`);
  writeFileSync(join(outdir, name), text);
}
