# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/tasks.ts
line: 46
title: 'tasks: a loop asks the same thing anew in each round'
sourceHash: 851d160affe674d3e2c442d578ffe501aae9c6cffe713183709e037a693f6dd1

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The output, the number of times that the prompt was asked, and the journal.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Reusing the first answer for a later round with the same prompt.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
