# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/library/page-trouble.spec.ts
line: 64
title: a frozen page is named as such, also under .not
sourceHash: d00d50513230728da4db4b354cbcd15da421ddb5fb88b86285b788ec487be8e5

# Places to look at. They are guesses from the syntax, not confirmed defects.
candidates:
  - Line 69. An error that is caught here seems to go unchecked.

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The error of four matchers and one action on a page in an endless loop.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A negated matcher that passes on a frozen page, or one that waits for its whole timeout.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own browser context, whose requests are answered by the test. Playwright closes it.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: The caught error belongs to the call that freezes the page, which ends only when the page is closed.
