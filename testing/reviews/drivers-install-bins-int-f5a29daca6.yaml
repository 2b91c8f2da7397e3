# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/install/bins.int.test.ts
line: 43
title: a bin that neither ends nor listens is ended, and named
sourceHash: db4c68ab17baaa78dfd2e9f0bcd62982cc3f2c2ebb5d1a750b808827db9a3f27

# Places to look at. They are guesses from the syntax, not confirmed defects.
candidates:
  - Line 26. An error that is caught here seems to go unchecked.

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The warning of the recorded check, and a sweep that finds no process afterwards.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A bin that is left running after its limit, or is not named in the warning.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox and temporary folders, which are cleared when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: The caught error is no loss, since the recorded result of the check is asserted instead.
