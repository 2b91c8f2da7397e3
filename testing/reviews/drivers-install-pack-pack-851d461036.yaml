# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/install/pack/pack.test.ts
line: 239
title: 'each manager publishes in its own way > jsr: becomes an alias, and workspace: is replaced inside a range'
sourceHash: cc6e1936c3eaf21c93f2f397a833a291ab3ee8c0951dfc09936450dd67d35800

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The dependencies in the packed manifest.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Leaving a jsr or workspace specifier in a manifest, which npm cannot install.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox and temporary folders, which are cleared when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
