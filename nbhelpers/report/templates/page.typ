#let accent = rgb("#14405c")
#let alarm = rgb("#b3261e")  // marks what an export cannot show
#set document(title: sys.inputs.title, author: sys.inputs.author)
#let margin = (x: 2.2cm, top: 1.8cm, bottom: 2cm)
#let (width, height) = (21cm - 2 * margin.x, 29.7cm - margin.top - margin.bottom)
#set page(paper: "a4", margin: margin, numbering: "1")
#set text(size: 11pt, font: ("Libertinus Serif", "DejaVu Sans", "Noto Serif CJK SC"))
#set par(justify: true, spacing: 1.05em, leading: 0.6em)
#set list(indent: 0.6em, spacing: 0.7em)
#set smartquote(enabled: false)
#show link: set text(accent)
#show raw.where(block: true): set par(justify: false)
#show raw.where(block: true, lang: "python"): set text(7.5pt)  // 100 characters fit
#show raw.where(block: true, lang: "python"): set block(width: 100%, inset: 4pt, fill: rgb("#f3f6f8"))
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
#show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(9.5pt, it.body)))
#show figure.where(kind: table): set figure.caption(position: top)
#set image(fit: "contain")
#show image: it => context {  // one that is asked to be wider than the text shrinks
  let asked = if it.width == auto { 0pt } else { it.width.length.to-absolute() + it.width.ratio * width }
  if asked > width { scale(width / asked * 100%, reflow: true, box(width: asked, it)) } else { it }
}

#set table(
  inset: (x: 0.5em, y: 0.33em),
  stroke: (_, y) => if y == 0 { (top: 0.6pt) },
  fill: (_, y) => if y > 0 and calc.even(y) { rgb("#f3f6f8") },
)
#set table.hline(stroke: 0.4pt)
#show table.cell.where(y: 0): strong
#show table: set text(9.5pt)
#show table: set par(justify: false)
#show table: block.with(stroke: (bottom: 0.6pt))
// A table wider than the page gets smaller type, and one longer than half a page may be split.
#show <fitted-table>: set block(breakable: true)
#show <fitted-table>: whole => context {
  show table: it => context {
    let natural = calc.max(measure(it).width, 1pt)
    text(9.5pt * calc.clamp(width / natural, 0.45, 1), it)
  }
  block(width: 100%, breakable: measure(whole, width: width).height > height / 2, whole)
}

#let horizontalrule = line(length: 100%, stroke: 0.4pt)
#let divider() = horizontalrule

#let contents = context {
  let entries = query(heading).filter(it => it.level in (2, 3))
  let entry(it) = link(it.location(), grid(
    columns: (1fr, 1.6em),
    inset: (left: (it.level - 2) * 1em),
    text(black, weight: if it.level == 2 { "bold" } else { "regular" }, it.body),
    grid.cell(align: right, inset: 0pt, text(black, str(it.location().page()))),
  ))
  // The second column starts at the section nearest to the middle.
  let starts = range(entries.len()).filter(i => entries.at(i).level == 2)
  let middle = starts.sorted(key: i => calc.abs(i - entries.len() / 2)).first()
  let column(part) = stack(spacing: 0.5em, ..part.map(entry))
  set text(9pt)
  set par(justify: false, leading: 0.4em)
  block(above: 1.6em, breakable: entries.len() > 50, {
    block(sticky: true, below: 0.8em, text(11.5pt, accent, weight: "bold")[Contents])
    grid(columns: (1fr, 1fr), gutter: 2.5em, column(entries.slice(0, middle)), column(entries.slice(middle)))
  })
}
