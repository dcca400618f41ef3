// A letter for a window envelope: number 10 on US paper, DL on A4.
#let letter = json(bytes(sys.inputs.letter))
#let first(style) = letter.blocks.find(each => each.style == style).lines
#let stacked(lines) = lines.map(each => [#each]).join(linebreak())

#set document(title: first("title").first(), author: first("sender").first())
#set text(font: "Libertinus Serif", size: 11pt, lang: letter.language, hyphenate: false)
#set par(leading: 0.55em, spacing: 0.95em)
#set enum(indent: 1em)
#show heading.where(level: 1): set text(size: 14pt)
#show heading: set block(above: 1.3em, below: 0.8em)
#show heading.where(level: 2): set text(size: 11pt)
#set page(paper: letter.paper, margin: (x: 25mm, top: 20mm, bottom: 22mm), footer: context {
  set text(size: 9pt)
  first("details").last() + h(1fr) + counter(page).display("1 / 1", both: true)
})

#block(height: 31mm, below: 0mm, width: 100%)[
  #text(size: 15pt, weight: "bold", first("sender").first()) \
  #first("sender").last()
]
#grid(
  columns: (3fr, 2fr),
  column-gutter: 8mm,
  inset: (bottom: 9mm),
  stacked(first("recipient")), align(right, stacked(first("details"))),
)

#for (at, each) in letter.blocks.enumerate() {
  if each.style == "title" {
    heading(level: 1, each.lines.first())
  } else if each.style == "heading" {
    heading(level: 2, each.lines.first())
  } else if each.style == "list" {
    enum(..each.lines)
  } else if each.style == "lines" {
    block(breakable: false, stacked(each.lines))
  } else if each.style == "paragraph" {
    // Keep a lead-in with its list, and the closing off a page of its own.
    let leads = each.lines.first().ends-with(":") or at == letter.blocks.len() - 2
    block(breakable: each.lines.first().len() > 1500, sticky: leads, each.lines.first())
  }
}
