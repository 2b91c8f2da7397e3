# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/bins.ts
line: 6
title: 'bins: every bin that a package declares starts'
sourceHash: 37e9685fd09580b11c14919f310dbdfc169eb57df3ad6c73d477e8135ee3dfbc

# Places to look at. They are guesses from the syntax, not confirmed defects.
candidates:
  - Line 6. No assertion was seen. A helper in another file may hold one.

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The check install.bins, which starts every declared bin.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A bin that crashes when it is loaded.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: It has no expect, since checkBins throws. A fault in prove shows that it can fail.
