#let accent = rgb("#14405c")
#set document(title: sys.inputs.title, author: sys.inputs.author)
#set page(paper: "a4", margin: (x: 2.2cm, top: 1.8cm, bottom: 2cm), numbering: "1")
#set text(size: 11pt, font: ("Libertinus Serif", "DejaVu Sans", "Noto Serif CJK SC"))
#set par(justify: true, spacing: 1.05em, leading: 0.6em)
#set list(indent: 0.6em, spacing: 0.7em)
#set smartquote(enabled: false)
#show link: set text(accent)
#show raw: it => {
  show regex("\\S{60,}"): word => word.text.clusters().join(sym.zws)  // or it runs off the page
  it
}

#show heading: set text(accent, hyphenate: false)
#show heading: set par(justify: false)
#show heading.where(level: 1): set heading(outlined: false)
#show heading.where(level: 1): set text(21pt)
#show heading.where(level: 2): set text(14pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 3): set text(11.5pt)
#show heading.where(level: 3): set block(above: 1.3em, below: 0.7em)

// Captions arrive numbered, as in the HTML.
#set figure(numbering: none, gap: 0.8em)
#show figure: set block(above: 1.2em, below: 1.3em)
#show figure.caption: it => block(width: 100%, align(left, text(9.5pt, it.body)))
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): it => layout(size => {
  show figure: set block(breakable: true)
  block(it, breakable: measure(it, width: size.width).height > 0.5 * size.height)
})

#set table(
  inset: (x: 0.5em, y: 0.33em),
  stroke: (_, y) => if y == 0 { (top: 0.6pt) },
  fill: (_, y) => if y > 0 and calc.even(y) { rgb("#f3f6f8") },
)
#set table.hline(stroke: 0.4pt)
#show table.cell.where(y: 0): strong
// A table wider than the page gets smaller type.
#show table: it => layout(size => {
  set par(justify: false)
  let natural = measure(text(9.5pt, it)).width
  text(9.5pt * calc.clamp(size.width / calc.max(natural, 1pt), 0.45, 1), block(it, stroke: (bottom: 0.6pt)))
})

#let horizontalrule = line(length: 100%, stroke: 0.4pt)
#let divider() = horizontalrule
#let contents = block(breakable: false, above: 1.4em, {
  set text(9.5pt)
  set par(leading: 0.5em)
  show outline.entry.where(level: 2): set text(weight: "bold")
  heading(level: 3, outlined: false)[Contents]
  outline(title: none, depth: 3, indent: level => calc.max(level - 1, 0) * 1.2em)
})

