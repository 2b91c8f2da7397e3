# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/teardown/teardown.int.test.ts
line: 101
title: '"%s" fails the stage, and the sandbox is kept'
sourceHash: b0d6e9d0a034bd2c14c3ec182fd2ecca11bbcb7aed1012306bd6713243ed95b9

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The error of teardown for four kinds of doubt, and that the sandbox is still on disk.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Passing teardown when the process list cannot be read, or deleting the evidence.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: The test has its own sandbox. It restores its mocks, and removes the marker so that the sandbox is cleared afterwards.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
