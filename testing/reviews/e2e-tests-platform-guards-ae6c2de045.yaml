# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/guards.ts
line: 58
title: 'guards: the platform does not go on with a damaged journal'
sourceHash: bafc318f6c75f500edfdfd24aa776a08871fa2a105f0ba2427c45c6c40e1cdc1

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Whether the platform iterates a copy with each kind of damage, after the undamaged run was seen to iterate.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A platform that goes on with an edited or cut journal.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: A driver that calls no damage detectable leaves the loop empty. The check journal.damage then never runs, and is not reported as held.
