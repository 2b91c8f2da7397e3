# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/lane/known-defects/judge.test.ts
line: 76
title: stale entries are named, with what to do
sourceHash: 1a5cbde90ae97a92b5b6877909eaf11e7415b2a56049fb894e9ae63755f096f3

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The messages for one expired and two fixed entries.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Reporting no stale entry, or one without its test, owner and date.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works on values in memory, so there is nothing to clean up.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
