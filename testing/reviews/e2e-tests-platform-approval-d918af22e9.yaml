# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/approval.ts
line: 43
title: approval in console-web lets the run complete
sourceHash: ec6844fa49b4d8a1c074fec56353e0ce5c61e0c60af6759c96527855fcbe6178

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The journal, the output and the page, before and after an approval in console-web.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A button that stores nothing, or a page that needs a reload to show the ending.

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
