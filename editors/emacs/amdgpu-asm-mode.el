;;; amdgpu-asm-mode.el --- AMD GPU assembly, with gcnls  -*- lexical-binding: t; -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: languages
;; SPDX-License-Identifier: MIT OR Apache-2.0

;;; Commentary:

;; A major mode for AMD GPU assembly in LLVM's syntax.  It takes the assembly files
;; whose content is AMDGPU's, and starts the language server gcnls through Eglot.

;;; Code:

(defgroup amdgpu-asm nil
  "AMD GPU assembly."
  :group 'languages)

(defcustom amdgpu-asm-server "gcnls"
  "The language server: a path or a name in the variable `exec-path'.
If nil, Eglot is not started."
  :type '(choice string (const nil)))

(defface amdgpu-asm-vgpr '((t :inherit font-lock-variable-name-face)) "Vector registers.")
(defface amdgpu-asm-sgpr '((t :inherit font-lock-type-face)) "Scalar registers.")
(defface amdgpu-asm-agpr '((t :inherit font-lock-constant-face)) "Accumulation registers.")
(defface amdgpu-asm-special-register '((t :inherit font-lock-builtin-face)) "VCC, EXEC, M0 and the like.")

(rx-define amdgpu-asm--name (+ (any alnum "_.$\\@")))
(rx-define amdgpu-asm--statement (seq bol (* blank) (* amdgpu-asm--name ":" (* blank))))
(rx-define amdgpu-asm--family
  (seq (or "s" "v" "ds" "flat" "global" "scratch" "buffer" "tbuffer" "image") "_"))
(rx-define amdgpu-asm--register (&rest banks)
  (seq symbol-start (or (seq (group-n 1 (or banks) (+ digit) (? "." (any "lh"))) symbol-end)
                        (seq (group-n 1 (or banks)) "["))))

;;;; Detection

(defconst amdgpu-asm--detection-limit 200000
  "How many characters at the start of a file are judged.")

(defconst amdgpu-asm--certain
  (rx (or (seq amdgpu-asm--statement "."
               (or "amdgcn_target" "amdhsa_" "amdgpu_" "amd_kernel_code_t" "hsa_code_object_"))
          (seq ".amdgcn." (or "gfx_generation_" "next_free_"))
          (seq (or ";" "//" "/*" "#") (* blank) "gcnls:"))))

;; A prefix such as `v_' is common in anyone's names, so it counts only with a type or a register range.
(defconst amdgpu-asm--ours
  (rx amdgpu-asm--statement
      (or (seq "s_" (or "endpgm" "waitcnt" "barrier" "nop" "branch"
                        (seq (or "wait_" "cbranch_") (+ alnum)))
               (or blank eol))
          (seq amdgpu-asm--family (* (any alnum "_"))
               (or (seq (or (seq "_" (or (any "biuf") "bf") digit) "dword" "_format" "_sample")
                        (* (any alnum "_")) (+ blank) (any "vsa\\"))
                   (seq (+ blank) (any "sva") "["))))))

(defconst amdgpu-asm--foreign
  (rx amdgpu-asm--statement
      (or (seq (? "v") "mov" (* alpha))
          (seq (or "push" "pop" "lea" "call" "ret" "add" "sub" "xor" "cmp") (? (any "lqiw")))
          "jmp" "je" "jne" "jz" "jnz" "ldr" "ldp" "str" "stp" "bl" "bx" "lw" "sw" "ld" "sd" "li")
      (or eol (seq (+ blank) (not (any "=" blank))))))

(defun amdgpu-asm--lead ()
  "Above zero if this buffer is for AMDGPU, and below if for another architecture."
  (let ((case-fold-search t)
        (end (min (point-max) amdgpu-asm--detection-limit)))
    (goto-char (point-min))
    (if (re-search-forward amdgpu-asm--certain end t)
        1
      (- (how-many amdgpu-asm--ours (point-min) end)
         (how-many amdgpu-asm--foreign (point-min) end)))))

(defun amdgpu-asm--includes-assembly-p ()
  "Whether one of the first files that this buffer includes is for AMDGPU."
  (goto-char (point-min))
  (let ((left 8) found)
    (while (and (not found)
                (>= (setq left (1- left)) 0)
                (re-search-forward (rx bol (* blank) (any ".#") (* blank) "include" (* blank)
                                       ?\" (group (+ (not (any "\"\n\0")))) ?\")
                                   amdgpu-asm--detection-limit t))
      ;; Joined as text, so that a name in the file cannot lead Tramp to another host.
      (let ((path (concat (file-name-directory buffer-file-name) "./" (match-string 1))))
        (when (and (file-regular-p path) (file-readable-p path))
          (with-temp-buffer
            (insert-file-contents path nil 0 amdgpu-asm--detection-limit)
            (setq found (> (amdgpu-asm--lead) 0))))))
    found))

(defconst amdgpu-asm--listed
  (rx bol (* blank) (or "s" "v" "ds" "flat" "global" "scratch" "buffer" "tbuffer" "image") "_" (* nonl)
      (or (seq "// " (>= 8 xdigit) ": " (= 8 xdigit))
          (seq ";" (+ " " (= 8 xdigit)) (* blank) eol)
          "; encoding: [")))

(defun amdgpu-asm--listing-p ()
  "Whether this buffer is the output of a disassembler or a driver."
  (let ((end (min (point-max) amdgpu-asm--detection-limit)))
    (goto-char (point-min))
    ;; A few such lines may be quoted in anyone's notes.
    (or (re-search-forward (rx "file format elf64-amdgpu" eol) end t)
        (re-search-forward amdgpu-asm--listed end t 4))))

(defun amdgpu-asm-buffer-p ()
  "Whether this buffer is AMDGPU assembly or a listing, by name and content."
  (save-excursion
    (without-restriction
      (pcase (file-name-extension (or buffer-file-name ""))
        ((or "s" "S" "asm" "inc")
         (let ((lead (amdgpu-asm--lead)))
           (or (> lead 0) (and (= lead 0) (amdgpu-asm--includes-assembly-p)))))
        ((or "lst" "dis" "disasm" "isa" "objdump" "txt")
         (amdgpu-asm--listing-p))))))

(defun amdgpu-asm--take-saved-file ()
  "Judge a file again when it is saved, since a new one had no content."
  (when (and (memq major-mode '(asm-mode fundamental-mode)) (amdgpu-asm-buffer-p))
    ;; This still obeys a mode that the file itself names.
    (normal-mode)))

;;;; The mode

(defvar amdgpu-asm-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (char '(?_ ?. ?$)) (modify-syntax-entry char "_" table))
    (dolist (char '(?+ ?- ?& ?| ?< ?> ?= ?%)) (modify-syntax-entry char "." table))
    (modify-syntax-entry ?/ ". 124b" table)
    (modify-syntax-entry ?* ". 23" table)
    (modify-syntax-entry ?\; "< b" table)
    (modify-syntax-entry ?\n "> b" table)
    table))

(defconst amdgpu-asm--preprocessor
  (rx bol (* blank) "#" (* blank)
      (or "include" "define" "undef" "if" "ifdef" "ifndef" "elif" "else" "endif" "pragma" "error")
      word-end))

(defconst amdgpu-asm--syntax-propertize
  (syntax-propertize-rules
   ("^[ \t]*\\(#\\)"
    (1 (unless (save-excursion (beginning-of-line) (looking-at-p amdgpu-asm--preprocessor))
         (string-to-syntax "< b"))))
   ("'\\([;\"]\\)'" (1 "."))))

(defconst amdgpu-asm-font-lock-keywords
  `((,amdgpu-asm--preprocessor . 'font-lock-preprocessor-face)
    (,(rx bol (* blank) (group amdgpu-asm--name) ":") 1 'font-lock-function-name-face)
    (,(rx bol (* blank) (group amdgpu-asm--name) (* blank) "=") 1 'font-lock-variable-name-face)
    (,(rx amdgpu-asm--statement (group "." amdgpu-asm--name)) 1 'font-lock-preprocessor-face)
    (,(rx (or amdgpu-asm--statement (seq "::" (* blank))) (group (any alpha "_") (* (any alnum "_."))))
     1 'font-lock-keyword-face)
    (,(rx (amdgpu-asm--register "v")) 1 'amdgpu-asm-vgpr)
    (,(rx (amdgpu-asm--register "s" "ttmp")) 1 'amdgpu-asm-sgpr)
    (,(rx (amdgpu-asm--register "a" "acc")) 1 'amdgpu-asm-agpr)
    (,(rx symbol-start
          (or (seq (or "vcc" "exec" "flat_scratch" "xnack_mask") (? (or "_lo" "_hi")))
              "m0" "null" "scc" "vccz" "execz")
          symbol-end)
     . 'amdgpu-asm-special-register)
    (,(rx "\\" (or (+ (any alnum "_")) "@" "+" "()")) . 'font-lock-variable-use-face)
    (,(rx symbol-start digit (* (any alnum "_."))) . 'font-lock-number-face)))

(define-derived-mode amdgpu-asm-mode prog-mode "AMDGPU"
  "Major mode for AMD GPU assembly."
  (setq-local comment-start "; "
              comment-start-skip (rx (or (+ ";") (seq "/" (+ "/")) (seq "/" (+ "*"))) (* blank))
              font-lock-defaults '(amdgpu-asm-font-lock-keywords)
              syntax-propertize-function amdgpu-asm--syntax-propertize
              indent-line-function #'indent-relative)
  (when (and amdgpu-asm-server buffer-file-name)
    (eglot-ensure)))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               `((amdgpu-asm-mode :language-id "amdgpu-asm")
                 . ,(lambda (&rest _) (list (or amdgpu-asm-server "gcnls") "--stdio")))))

(add-to-list 'magic-mode-alist '(amdgpu-asm-buffer-p . amdgpu-asm-mode))
(add-hook 'after-save-hook #'amdgpu-asm--take-saved-file)

(provide 'amdgpu-asm-mode)
;;; amdgpu-asm-mode.el ends here
