# What only you know. Quarto, `trolley manuscript` and `trolley archive` read it.

title: [[if .HasSeveral]]Experiments on the moral behaviour of language models[[else]][[printf "%q" (plain (index .Studies 0).Title)]][[end]]

# author:
#   - name: Your Name
#     orcid: 0000-0002-1825-0097
#     affiliation: Your University

# Your answers, in Markdown, go into checklist.md at the next `make manuscript`.
checklist:
[[- range questions]]
  # [[.Text]]
  [[.Item]]: ""
[[- end]]
