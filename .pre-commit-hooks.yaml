- id: ctxdex-check
  name: ctxdex check
  description: Check the context tree's budget, index pages, links, skills and handoff files
  entry: ctxdex check
  language: rust
  # Deleting one file can break a link in another, so the whole tree is checked.
  pass_filenames: false
  always_run: true
- id: ctxdex-check-system
  name: ctxdex check
  description: The same, with the ctxdex that is already installed
  entry: ctxdex check
  language: system
  pass_filenames: false
  always_run: true
