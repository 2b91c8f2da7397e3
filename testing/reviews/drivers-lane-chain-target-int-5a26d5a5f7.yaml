# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/lane/chain/target.int.test.ts
line: 196
title: a run that asks for ever is given up
sourceHash: 6ee31565c10661ef7155750d8aafa34a60f7cea8881f6a5e189d10c8a25ce863

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The error of drive() on a driver that always has another task.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A loop with no bound, which would end only at the test's timeout.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: The test has its own sandbox, and onTestFinished disposes of the target.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
