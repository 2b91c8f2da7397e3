# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/gates/verdicts.test.ts
line: 145
title: 'the matrix > the cell %j blocks a release: %s; is all green: %s'
sourceHash: 5cc451bbcd58e1e2683d2c7d7e2117691c9f86d9f58d8a069323ebcece457360

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Whether three gates fail for each status of a cell, at the edges of its dates.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Accepting an excuse that has expired, lasts over 14 days, or was renewed too often.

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
